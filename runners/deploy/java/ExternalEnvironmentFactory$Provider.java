package org.apache.beam.runners.fnexecution.environment;

import org.apache.beam.runners.fnexecution.artifact.ArtifactRetrievalService;
import org.apache.beam.runners.fnexecution.control.ControlClientPool;
import org.apache.beam.runners.fnexecution.control.FnApiControlClientPoolService;
import org.apache.beam.runners.fnexecution.logging.GrpcLoggingService;
import org.apache.beam.runners.fnexecution.provisioning.StaticGrpcProvisionService;
import org.apache.beam.sdk.fn.IdGenerator;
import org.apache.beam.sdk.fn.server.GrpcFnServer;
import org.apache.beam.sdk.fn.server.ServerFactory;

/** Takes the place of Beam's nested class of this name, in order to use {@link LoopbackServers}. */
public class ExternalEnvironmentFactory$Provider implements EnvironmentFactory.Provider {
  @Override
  public EnvironmentFactory createEnvironmentFactory(
      GrpcFnServer<FnApiControlClientPoolService> control,
      GrpcFnServer<GrpcLoggingService> logging,
      GrpcFnServer<ArtifactRetrievalService> retrieval,
      GrpcFnServer<StaticGrpcProvisionService> provisioning,
      ControlClientPool clients,
      IdGenerator ids) {
    return ExternalEnvironmentFactory.create(
        control, logging, retrieval, provisioning, clients.getSource(), ids);
  }

  @Override
  public ServerFactory getServerFactory() {
    return new LoopbackServers();
  }
}
